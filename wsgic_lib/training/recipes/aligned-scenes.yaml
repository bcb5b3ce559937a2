# Our own model on a few generated scenes. It downloads CLIP and DINOv2, which take most of its time.
base: aligned
model: {width: 128, word_width: 64, dropout: 0.0, imagined: 0}
train_photos: 120
val_photos: 20
min_count: 2
epochs: 12
batch_photos: 8
