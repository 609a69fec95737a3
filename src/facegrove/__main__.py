from facegrove.cli import main

main()
