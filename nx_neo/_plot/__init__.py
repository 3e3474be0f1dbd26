"""The parts of a picture. Import `colors`, `marks` and `frame` only once matplotlib is found."""
