from evgrade.appraisal.training.rebuild import main

main()
