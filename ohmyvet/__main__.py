from ohmyvet.cli.main import main

main()
