# Our own model on flickr8k-entities and coco-1k, sized for two CPU cores.
backbone:
  name: vit_small_patch14_reg4_dinov2.lvd142m
model:
  family: aligned
  imagined: 6000
search:
  beam: 10
  bonus: 1.25
min_count: 10
max_words: 20
epochs: 9
batch_photos: 32
learning_rate: 0.002
weight_decay: 0.1
