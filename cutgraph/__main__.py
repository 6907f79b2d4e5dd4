from cutgraph.interfaces.cli.app import main

main()
