"""All that runs beside the tests, in the user's own Python.

This folder is copied out as the package `qagpt_runtime`, where QA-GPT is not installed. So it keeps to
Python 3.9, the standard library, pytest and the libraries that it watches, with relative imports.
"""

import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("QA-GPT needs Python 3.9 or later for the tests. Name another with --python.")

# Before version 7, pytest lacks what the plugin needs in order to load and to report that itself.
if "pytest" in sys.modules and not hasattr(sys.modules["pytest"], "StashKey"):
    from .adapters.versions import objection_to

    sys.exit(objection_to("pytest"))
