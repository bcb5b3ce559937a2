# Song et al.'s own settings for COCO.
base: pagnet-flickr30k
max_words: 18
