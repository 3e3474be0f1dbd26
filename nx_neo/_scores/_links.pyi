from scipy.sparse import csr_array

from nx_neo._core.typing import Floats

def split_degrees(A: csr_array, communities: csr_array) -> tuple[Floats, Floats]: ...
