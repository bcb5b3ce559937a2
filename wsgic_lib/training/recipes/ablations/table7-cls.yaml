# Table VII: RGM with [CLS], on COCO.
base: ablation-coco
model: {cls_token: true, rel_token: false}
