# Our own model on Flickr30k Entities. These settings are scaled up from the shipped model's, and not tuned.
base: aligned
model: {width: 768, word_width: 384, imagined: 0}
min_count: 5
epochs: 12
batch_photos: 64
learning_rate: 0.0015
