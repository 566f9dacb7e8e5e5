"""What several listings need and the book does not teach. Import these after `tlbook.setup()`."""
