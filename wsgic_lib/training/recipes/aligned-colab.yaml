# Our own model on flickr8k-entities, sized for one free GPU.
base: aligned
batch_photos: 48
