# The top-down model on flickr8k-entities, sized for one free GPU.
base: flickr8k
model: {relation_layers: 3}
epochs: 8
batch_photos: 48
