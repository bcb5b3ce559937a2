# Our own model on flickr8k-entities and coco-1k, sized for two CPU cores.
backbone:
  name: vit_small_patch14_reg4_dinov2.lvd142m
model:
  family: aligned
  imagined: 9000
min_count: 10
max_words: 20
epochs: 8
batch_photos: 32
learning_rate: 0.002
weight_decay: 0.1
