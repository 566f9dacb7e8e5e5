"""NumPy, Matplotlib, gym, NLTK and `multiprocessing` as they were in 2018."""
