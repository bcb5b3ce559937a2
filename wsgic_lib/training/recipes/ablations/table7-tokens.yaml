# Table VII: RGM with both tokens, on COCO. It is Table VIII's DeiT too.
base: ablation-coco
model: {cls_token: true, rel_token: true}
