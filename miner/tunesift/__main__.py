from tunesift.cli import main

main()
