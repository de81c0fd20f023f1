# The simulator and its libspe2 layer. Included by the top-level Makefile.

SIM_SOURCES = $(wildcard sim/*.c)
