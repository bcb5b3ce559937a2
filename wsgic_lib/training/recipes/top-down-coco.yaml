# Cai, Wang and Yap's own settings for COCO.
base: top-down-flickr30k
model: {width: 1024, relations: 62}
learning_rate: 0.0001
