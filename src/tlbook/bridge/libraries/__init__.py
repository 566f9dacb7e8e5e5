"""NumPy, Matplotlib, gym and NLTK as they were in 2018."""
