"""The charts' colours. In the page, each gives way to the variable of its name in style.css."""

PALETTE = {
    "card": "#fffffe",  # matplotlib writes pure white and black in ways of its own
    "ink": "#1c2128",
    "muted": "#5b6470",
    "rule": "#dfe2e6",
    "blue": "#1565b0",
    "orange": "#c85200",
    "green": "#0b7f62",
    "purple": "#8a4baf",
}
