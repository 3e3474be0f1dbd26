"""The semidefinite relaxation: its solvers and its rounding."""
