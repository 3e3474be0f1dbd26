"""Vectors and kernels: starts, estimates and the sampled relaxation."""
