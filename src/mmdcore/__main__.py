from mmdcore.cli import main

main(prog_name="mmdcore")
