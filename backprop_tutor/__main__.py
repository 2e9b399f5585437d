from backprop_tutor.cli.main import main

main()
