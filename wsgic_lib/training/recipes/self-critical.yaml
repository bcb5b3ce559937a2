# Self-critical training of a trained model, by default the shipped top-down one, on the data that it learned from.
start: top-down
objective: self-critical
model:
  dropout: 0.0
epochs: 2
batch_photos: 24
learning_rate: 0.0002
