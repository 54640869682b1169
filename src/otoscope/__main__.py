from otoscope.cli import main

main()
