# Our own model on COCO, scaled up in the same way.
base: aligned-flickr30k
model: {width: 1024, word_width: 512}
learning_rate: 0.001
