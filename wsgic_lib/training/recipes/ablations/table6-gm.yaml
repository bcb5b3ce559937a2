# Table VI: DeiT+GM.
base: ablation-1500
model: {grounding: gm, cls_token: false, rel_token: false}
