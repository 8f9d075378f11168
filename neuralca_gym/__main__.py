from neuralca_gym.cli import main

main()
