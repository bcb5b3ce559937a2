# Table VIII's +RL: self-critical training of the COCO run that --start names.
objective: self-critical
model: {dropout: 0.0}
epochs: 4
batch_photos: 10
learning_rate: 0.0005
