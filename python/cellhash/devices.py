"""The OpenCL devices on which the `gpu` back end can run."""

from typing import Literal, NamedTuple

from cellhash import _native


class Device(NamedTuple):
    """A device, as its driver describes it."""

    number: int
    name: str
    platform: str
    driver: str
    kind: Literal["gpu", "cpu", "accelerator"]
    compute_units: int
    clock_mhz: int
    memory_bytes: int

    @property
    def backend(self) -> str:
        """The back end's name that chooses this device."""
        return f"gpu:{self.number}"


class GpuUsage(NamedTuple):
    """An engine's device, and the time that its kernels have spent on all its batches."""

    device: Device
    kernel_seconds: float


def gpu_devices() -> list[Device]:
    """Every usable device. If there is none, CellhashError says why."""
    return list(map(Device._make, _native.list_devices()))
