# The same on its first 1,500 training photos.
base: ablation
train_photos: 1500
epochs: 6
batch_photos: 16
