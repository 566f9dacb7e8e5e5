"""The processes that are timed. What the 2018 stack imports from here keeps to Python 3.6."""
