"""An autograder for CUDA course assignments."""

__version__ = "0.1.0"
