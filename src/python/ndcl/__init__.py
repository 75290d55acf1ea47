"""NumPy code, filters and MRI reconstruction for N-dimensional arrays, on any OpenCL device.

`ndcl.numpy` has NumPy's functions for an `ndcl.Array`. Each step is a function, such as
`gaussian(array, sigma=2)`, and `run` takes a whole pipeline. `ndcl.ndimage` stands in for
`scipy.ndimage`, and `ndcl.sandbox` checks, profiles and tunes your own kernels.
The examples take NumPy as `np`.
"""

from . import _drivers as _drivers

# isort: split
from . import _core
from . import ndimage as ndimage
from . import numpy as numpy
from . import sandbox as sandbox
from ._array import Array as Array
from ._compile import compile as compile
from ._compile import explain as explain
from ._compile import wait as wait
from ._conversion import asarray as asarray
from ._devices import Device as Device
from ._devices import devices as devices
from ._devices import free_memory as free_memory
from ._errors import BuildError as BuildError
from ._errors import DeviceError as DeviceError
from ._errors import Error as Error
from ._errors import FileError as FileError
from ._errors import Note as Note
from ._errors import OutOfMemoryError as OutOfMemoryError
from ._errors import SolverError as SolverError
from ._errors import UsageError as UsageError
from ._files import load as load
from ._files import save as save
from ._opening import open as open
from ._pipeline import Pipeline as Pipeline
from ._pipeline import run as run
from ._pipeline import run_in_chunks as run_in_chunks
from ._recon import recon as recon
from ._steps import *  # noqa: F403
from ._table import Table as Table

__version__ = _core.version
