from cnseg.cli.main import main

main()
