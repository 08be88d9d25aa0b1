from evgrade.cli.main import main

main()
