from tlbook.cli import main

main(prog_name="tlbook")
