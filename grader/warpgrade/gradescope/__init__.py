"""The autograder for Gradescope: building its zip, and what runs inside its container.

It may use the package's top-level modules, `terminal`, `setup`, the unpacking of `batch` and
`authoring.usage`.
"""
