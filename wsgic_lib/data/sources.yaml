# What `wsgic data download` fetches. The addresses are untested. Where no checksum is known, the size is a guess.
flickr8k-entities:
  terms: &flickr >-
    For non-commercial research and education; the photos belong to their owners. Credit Hodosh et al. 2013
    (Flickr8k), Young et al. 2014 (Flickr30k) and Plummer et al. 2015 (Entities).
  files:
    - &entities
      url: https://github.com/BryanPlummer/flickr30k_entities/raw/master/annotations.zip
      bytes: 30000000
    - &classes
      url: https://raw.githubusercontent.com/facebookresearch/grounded-video-description/44411533ea967244867a6b186a9b5cebba476015/data/flickr30k/flickr30k_class_name.txt
      bytes: 3211
      sha256: 7670c6cbaed0b8ebede501c1b5de0d72a9cd46a943db665a710998894f7c9499
    - url: https://raw.githubusercontent.com/facebookresearch/grounded-video-description/44411533ea967244867a6b186a9b5cebba476015/data/flickr30k/split_ids_flickr30k_entities.json
      bytes: 426548
      sha256: 0363450900258b6a1348758512f324787d24029e053caf4c031de21160893448
    - url: https://github.com/jbrownlee/Datasets/releases/download/Flickr8k/Flickr8k_Dataset.zip
      bytes: 1115419746
      sha256: 61e4b111d32b24a55b69dafd91f4c3aec07391b7b9217face15dd35d517fe6de
      unpack: [Flicker8k_Dataset/*]

flickr30k-entities:
  terms: *flickr
  files:
    - *entities
    - *classes
    - &karpathy
      url: https://cs.stanford.edu/people/karpathy/deepimagesent/caption_datasets.zip
      bytes: 36745453
      sha256: 4cfd70132527b80933105e5829dc9034eaab9573482e2e680abbab6130244817
      unpack: [dataset_flickr30k.json]
    - url: https://huggingface.co/datasets/nlphuji/flickr30k/resolve/main/flickr30k-images.zip
      bytes: 4390240817
      unpack: [flickr30k-images/*]

coco:
  terms: &coco The photos belong to their owners, each under its own licence. Credit Lin et al. 2014.
  files:
    - {<<: *karpathy, unpack: [dataset_coco.json]}
    - url: https://s3.amazonaws.com/images.cocodataset.org/annotations/annotations_trainval2014.zip
      bytes: 252872794
      sha256: 031296bbc80c45a1d1f76bf9a90ead27e94e99ec629208449507a4917a3bf009
      unpack: [annotations/captions_*, annotations/instances_*]
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/zips/val2014.zip", bytes: 7000000000, unpack: [val2014/*]}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/zips/train2014.zip", bytes: 14000000000, unpack: [train2014/*]}

coco-1k:
  terms: *coco
  files:
    - url: https://s3.amazonaws.com/images.cocodataset.org/annotations/annotations_trainval2017.zip
      bytes: 252907541
      sha256: 113a836d90195ee1f884e704da6304dfaaecff1f023f49b6ca93c4aaae470268
      unpack: [annotations/captions_val2017.json, annotations/instances_val2017.json]
    - url: https://s3.amazonaws.com/images.cocodataset.org/zips/val2017.zip
      bytes: 815585330
      sha256: 4f7e2ccb2866ec5041993c9cf2a952bbed69647b115d0f74da7ce8f4bef82f05
      unpack: [val2017/*]

gallery:
  terms: Twenty COCO photos under CC BY 2.0. credits.csv links to each on Flickr.
  files:
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000000785.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000021903.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000025057.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000039551.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000054164.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000080153.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000080671.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000084477.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000085772.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000130586.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000140556.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000148739.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000161875.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000187362.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000191288.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000203864.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000210299.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000213033.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000214753.jpg", bytes: 200000}
    - {url: "https://s3.amazonaws.com/images.cocodataset.org/val2017/000000220584.jpg", bytes: 200000}
