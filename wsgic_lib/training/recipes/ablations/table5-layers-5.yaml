# Table V: L_r = 5.
base: ablation-1500
model: {relation_layers: 5}
