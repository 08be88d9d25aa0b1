from evgrade.readers.builtin.training.rebuild import main

main()
