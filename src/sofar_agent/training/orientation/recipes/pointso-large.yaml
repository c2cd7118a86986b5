extends: pointso-small
network: {size: large}
learning_rate: 2.0e-5
