"""An autograder for CUDA course assignments.

This package arranges: it reads the TOML files, asks the judge, and presents its reports. It never decides a
verdict. It reaches the C++ programs only by starting them.
"""

__version__ = "0.1.0"
