"""`tlbook upstream`: holds each listing to the authors' example, and watches that example for drift."""
