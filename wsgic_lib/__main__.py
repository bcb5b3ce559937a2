from wsgic_lib.cli import main

main()
