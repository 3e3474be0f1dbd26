"""The two signs of a graph's edges, apart."""

from scipy.sparse import csr_array


def is_signed(A: csr_array) -> bool:
    """Tell whether some entry is negative."""
    return bool(A.data.min(initial=0) < 0)


def positive(A: csr_array) -> csr_array:
    """Return the positive entries, which is `A` itself if it has no others."""
    if is_signed(A):
        A = A.copy()  # in older SciPy, `maximum` keeps zeros and shares the indices of A
        A.data[A.data < 0] = 0
        A.eliminate_zeros()
    return A


def negative(A: csr_array) -> csr_array:
    """Return the sizes of the negative entries."""
    return positive(-A) if is_signed(A) else csr_array(A.shape)


def unsigned(A: csr_array) -> csr_array:
    """Return |A|, without a copy if that is `A`."""
    return abs(A) if is_signed(A) else A
