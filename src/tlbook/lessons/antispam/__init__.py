"""Chapter 14's parts that training and serving share, and the service."""
