# Goes on from a trained model, by default the shipped aligned one: a few hundred photos are enough.
start: aligned
min_count: 2
max_words: 20
epochs: 6
batch_photos: 16
learning_rate: 0.0005
weight_decay: 0.1
