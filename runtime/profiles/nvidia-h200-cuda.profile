# Measured by gputune 0.1.0 with driver 580.178.04, CUDA 13.0 and NVRTC 13.0.88.
device cuda arch=90 units=132 NVIDIA H200
matmul m=4096 n=4096 k=4096 dtype=f16
 177251 hopper block_m=128 block_n=256 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 241689 hopper block_m=128 block_n=96 cluster=2 cluster_k=1 slots=4 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=2 split_k=1
 207472 hopper block_m=192 block_n=144 cluster=2 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 share_a=1 overlap=1 most_stages=8 band=4 split_k=1
 179024 hopper block_m=128 block_n=256 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=2 split_k=1
 188241 hopper block_m=128 block_n=128 cluster=1 cluster_k=1 slots=4 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 194935 hopper block_m=192 block_n=176 cluster=1 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 218998 hopper block_m=128 block_n=208 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 200397 hopper block_m=192 block_n=128 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
matmul m=4096 n=4096 k=4096
 2624768 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 3226528 tiled block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 2651016 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=1
 2758304 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 2811712 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=1
 3037088 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=1
 3058464 tiled block_m=192 block_n=192 block_k=8 tile_m=12 tile_n=12 lanes_n=8 order=3 split_k=1
 2651016 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=1
matmul m=4096 n=4096 k=4096 dtype=bf16
 168805 hopper block_m=128 block_n=256 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 170493 hopper block_m=128 block_n=256 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=8 split_k=1
 311781 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 192783 hopper block_m=192 block_n=128 cluster=1 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 191549 hopper block_m=128 block_n=128 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 182845 hopper block_m=192 block_n=176 cluster=2 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 219021 hopper block_m=128 block_n=208 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 197120 hopper block_m=192 block_n=144 cluster=2 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 share_a=1 overlap=1 most_stages=8 band=4 split_k=1
matmul m=4096 n=4096 k=4096 dtype=f64
 2172480 hopper block_m=128 block_n=128 cluster=1 slots=1 resident=1 share_tail=1 band=8 split_k=1
 2257664 hopper block_m=128 block_n=64 cluster=1 slots=1 resident=1 share_tail=1 band=8 split_k=1
 2365312 mma block_m=128 block_n=128 warp_m=64 warp_n=32 stages=4 split_k=1
 2312032 hopper block_m=192 block_n=64 cluster=1 slots=1 resident=1 share_tail=1 band=16 split_k=1
 2241504 hopper block_m=128 block_n=128 cluster=2 slots=1 resident=1 share_tail=0 band=16 split_k=1
 2219680 hopper block_m=128 block_n=96 cluster=1 slots=1 resident=1 share_tail=1 band=8 split_k=1
 2262528 hopper block_m=128 block_n=160 cluster=1 slots=1 resident=1 share_tail=1 band=8 split_k=1
 2420832 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
matmul m=1024 n=1024 k=1024 dtype=f16
 6048 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=1
 6279 hopper block_m=128 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=1
 6519 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=2 share_tail=0 band=2 split_k=1
 11104 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 10113 hopper block_m=128 block_n=192 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
 12714 hopper block_m=128 block_n=256 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
 7334 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=4 split_k=1
 9056 hopper block_m=128 block_n=160 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
matmul m=1024 n=1024 k=1024
 51406 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=4
 51920 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 51920 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=4
 53907 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
 57077 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=3
 57715 tiled block_m=48 block_n=256 block_k=8 tile_m=12 tile_n=8 lanes_n=8 order=2 split_k=4
 73555 tiled block_m=192 block_n=192 block_k=8 tile_m=12 tile_n=12 lanes_n=8 order=3 split_k=3
 52677 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=4
matmul m=1024 n=1024 k=1024 dtype=bf16
 6011 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=1
 6282 hopper block_m=128 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=1
 6460 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=2 share_tail=0 band=4 split_k=1
 10997 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 12701 hopper block_m=128 block_n=256 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
 10126 hopper block_m=128 block_n=192 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
 7333 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=1
 9006 hopper block_m=128 block_n=160 cluster=2 slots=2 resident=1 share_tail=0 band=8 split_k=1
matmul m=1024 n=1024 k=1024 dtype=f64
 39196 hopper block_m=128 block_n=64 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
 39588 hopper block_m=128 block_n=64 cluster=2 slots=1 resident=1 share_tail=0 band=4 split_k=1
 43450 mma block_m=128 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 46621 hopper block_m=128 block_n=128 cluster=1 slots=1 resident=1 share_tail=1 band=4 split_k=1
 40800 hopper block_m=128 block_n=32 cluster=1 slots=1 resident=1 share_tail=0 band=2 split_k=1
 42540 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 45957 mma block_m=32 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 43338 hopper block_m=64 block_n=32 cluster=1 slots=1 resident=2 share_tail=0 band=8 split_k=1
matmul m=2048 n=2048 k=2048 trans_b=1
 343941 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 457619 tiled block_m=64 block_n=256 block_k=32 tile_m=4 tile_n=16 lanes_n=8 order=3 split_k=4
 349675 tiled block_m=128 block_n=128 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 358325 tiled block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=4 order=2 split_k=1
 404787 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
 436698 tiled block_m=192 block_n=192 block_k=8 tile_m=12 tile_n=12 lanes_n=8 order=3 split_k=4
 370885 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=4 order=1 split_k=3
 347380 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=0 split_k=1
matmul m=2048 n=2048 k=2048 trans_a=1 dtype=f16
 24262 hopper block_m=128 block_n=256 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 359557 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 24754 hopper block_m=128 block_n=128 cluster=1 cluster_k=1 slots=4 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=4 split_k=1
 73543 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 95153 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 32141 hopper block_m=192 block_n=128 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=4 split_k=1
 365056 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
 25878 hopper block_m=192 block_n=176 cluster=1 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
matmul m=2048 n=2048 k=2048 trans_a=1
 339451 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 455814 tiled block_m=256 block_n=96 block_k=32 tile_m=4 tile_n=12 lanes_n=8 order=3 split_k=4
 342846 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=1
 342846 tiled block_m=128 block_n=64 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=1
 394733 tiled block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 399347 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=2
 368469 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
 342846 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=3 split_k=1
matmul m=2048 n=2048 k=2048 trans_a=1 dtype=bf16
 23234 hopper block_m=128 block_n=256 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 95211 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 53968 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 366080 tiled block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 23789 hopper block_m=128 block_n=128 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=2 split_k=1
 24907 hopper block_m=192 block_n=176 cluster=1 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 73665 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 362112 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=1
matmul m=2048 n=2048 k=2048 trans_b=1 math=tf32
 49653 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 50150 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 54208 hopper block_m=128 block_n=160 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 50833 hopper block_m=192 block_n=192 cluster=2 slots=1 resident=1 share_tail=0 band=16 split_k=1
 50150 hopper block_m=192 block_n=192 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=1
 62284 hopper block_m=128 block_n=96 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=1
 63844 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 50150 hopper block_m=128 block_n=256 cluster=2 slots=2 resident=1 share_tail=0 band=16 split_k=1
matmul m=2048 n=2048 k=2048 trans_b=1 dtype=f64
 278034 hopper block_m=128 block_n=128 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
 297390 hopper block_m=128 block_n=160 cluster=1 slots=1 resident=1 share_tail=1 band=8 split_k=1
 299602 mma block_m=256 block_n=64 warp_m=32 warp_n=64 stages=4 split_k=1
 280814 hopper block_m=128 block_n=128 cluster=2 slots=1 resident=1 share_tail=0 band=2 split_k=1
 285701 hopper block_m=128 block_n=64 cluster=2 slots=1 resident=1 share_tail=0 band=4 split_k=1
 291817 hopper block_m=128 block_n=96 cluster=1 slots=1 resident=1 share_tail=1 band=16 split_k=1
 301925 mma block_m=64 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
 309673 hopper block_m=128 block_n=32 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
matmul m=1 n=2048 k=2048 trans_b=1 dtype=bf16
 3769 direct tile_m=1 tile_n=4 items=128 sharers=128 ahead=2 split_k=1
 4714 hopper block_m=16 block_n=64 cluster=1 cluster_k=3 slots=1 resident=2 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=8 split_k=1
 3874 direct tile_m=1 tile_n=2 items=128 sharers=128 ahead=2 split_k=1
 4010 direct tile_m=1 tile_n=5 items=256 sharers=128 ahead=2 split_k=1
 3814 direct tile_m=1 tile_n=1 items=256 sharers=32 ahead=8 split_k=1
 4322 direct tile_m=1 tile_n=4 items=512 sharers=128 ahead=2 split_k=1
 3867 direct tile_m=1 tile_n=5 items=128 sharers=128 ahead=2 split_k=1
 3924 direct tile_m=1 tile_n=6 items=128 sharers=128 ahead=2 split_k=1
matmul m=16 n=2048 k=2048 trans_b=1 dtype=bf16
 4930 hopper block_m=16 block_n=64 cluster=1 cluster_k=3 slots=1 resident=2 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 5322 hopper block_m=16 block_n=48 cluster=1 cluster_k=2 slots=1 resident=2 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 5158 hopper block_m=16 block_n=64 cluster=1 cluster_k=2 slots=1 resident=2 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 4979 hopper block_m=16 block_n=64 cluster=1 cluster_k=3 slots=4 resident=2 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 5452 hopper block_m=16 block_n=96 cluster=1 cluster_k=3 slots=1 resident=2 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 5317 hopper block_m=16 block_n=80 cluster=1 cluster_k=3 slots=1 resident=2 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 5369 hopper block_m=16 block_n=80 cluster=1 cluster_k=4 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 5295 hopper block_m=16 block_n=96 cluster=1 cluster_k=4 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
matmul m=256 n=2048 k=2048 trans_b=1 dtype=bf16
 6734 hopper block_m=64 block_n=64 cluster=1 cluster_k=1 slots=4 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=12 band=4 split_k=1
 7076 hopper block_m=64 block_n=112 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=12 band=16 split_k=1
 6801 hopper block_m=64 block_n=64 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=12 band=16 split_k=1
 14520 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 55303 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=4
 6906 hopper block_m=64 block_n=96 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=12 band=16 split_k=1
 6941 hopper block_m=64 block_n=64 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=8 split_k=1
 6801 hopper block_m=64 block_n=80 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=12 band=16 split_k=1
matmul m=2048 n=2048 k=2048 trans_b=1 dtype=bf16
 24512 hopper block_m=128 block_n=256 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 27326 hopper block_m=128 block_n=160 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 29503 hopper block_m=128 block_n=176 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 26428 hopper block_m=128 block_n=144 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 24757 hopper block_m=128 block_n=128 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 24757 hopper block_m=192 block_n=176 cluster=1 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 29445 hopper block_m=128 block_n=96 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 24757 hopper block_m=128 block_n=256 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
matmul m=1 n=8192 k=8192 trans_b=1 dtype=bf16
 32671 direct tile_m=1 tile_n=5 items=128 sharers=128 ahead=2 split_k=1
 35393 direct tile_m=1 tile_n=1 items=256 sharers=32 ahead=8 split_k=1
 38370 direct tile_m=1 tile_n=4 items=256 sharers=32 ahead=4 split_k=2
 33469 hopper block_m=16 block_n=64 cluster=1 cluster_k=1 slots=1 resident=2 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 58261 mma block_m=64 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
 199424 tiled block_m=32 block_n=128 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=4
 757640991 per-row group_m=32 tile_n=16
matmul m=16 n=8192 k=8192 trans_b=1 dtype=bf16
 33575 hopper block_m=64 block_n=64 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 34094 hopper block_m=16 block_n=64 cluster=1 cluster_k=2 slots=1 resident=2 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 37168 mma block_m=16 block_n=128 warp_m=16 warp_n=32 stages=6 split_k=4
 33911 hopper block_m=16 block_n=64 cluster=1 cluster_k=1 slots=1 resident=2 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 35345 hopper block_m=64 block_n=144 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=8 split_k=1
 37937 mma block_m=64 block_n=64 warp_m=32 warp_n=64 stages=3 split_k=4
 38753 mma block_m=16 block_n=128 warp_m=16 warp_n=32 stages=4 split_k=6
 37737 hopper block_m=16 block_n=144 cluster=1 cluster_k=2 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
matmul m=256 n=8192 k=8192 trans_b=1 dtype=bf16
 50191 hopper block_m=128 block_n=128 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 57222 hopper block_m=128 block_n=176 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 50693 hopper block_m=128 block_n=128 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=8 split_k=1
 57067 hopper block_m=128 block_n=64 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=8 split_k=1
 51804 hopper block_m=128 block_n=144 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=2 split_k=1
 60633 hopper block_m=128 block_n=192 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=8 split_k=1
 63476 hopper block_m=128 block_n=80 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=8 split_k=1
 54788 hopper block_m=128 block_n=160 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=8 split_k=1
matmul m=2048 n=8192 k=8192 trans_b=1 dtype=bf16
 398442 hopper block_m=128 block_n=176 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 402426 hopper block_m=128 block_n=160 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 402426 hopper block_m=128 block_n=256 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 402426 hopper block_m=192 block_n=176 cluster=1 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 402426 hopper block_m=128 block_n=256 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=8 split_k=1
 402426 hopper block_m=128 block_n=144 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=0 most_stages=8 band=16 split_k=1
 402426 hopper block_m=128 block_n=128 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=8 split_k=1
 402426 hopper block_m=128 block_n=208 cluster=1 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
conv2d height=4096 width=4096 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 33517 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 33852 registers group_rows=1 group_columns=256 tile_rows=4 tile_vectors=1 band=3 registers=168
 34186 registers group_rows=1 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=168
 33852 registers group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=168
 33961 registers group_rows=4 group_columns=64 tile_rows=7 tile_vectors=1 band=3 registers=168
 33852 registers group_rows=1 group_columns=256 tile_rows=6 tile_vectors=1 band=3 registers=256
 33852 registers group_rows=4 group_columns=64 tile_rows=6 tile_vectors=1 band=3 registers=168
 34124 tiled group_rows=4 group_columns=32 tile_rows=4 tile_vectors=1 band=3 registers=168
conv2d height=4096 width=4096 filter_height=5 filter_width=5 pad_top=2 pad_left=2 pad_bottom=2 pad_right=2
 36609 tiled group_rows=4 group_columns=32 tile_rows=4 tile_vectors=1 band=5 registers=96
 38599 registers group_rows=4 group_columns=64 tile_rows=12 tile_vectors=1 band=5 registers=96
 37202 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=5 registers=96
 36975 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=5 registers=96
 37752 tiled group_rows=4 group_columns=16 tile_rows=6 tile_vectors=1 band=5 registers=128
 36975 tiled group_rows=4 group_columns=32 tile_rows=7 tile_vectors=1 band=5 registers=128
 37504 registers group_rows=2 group_columns=64 tile_rows=12 tile_vectors=1 band=5 registers=96
 37444 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=5 registers=96
conv2d height=4096 width=4096 filter_height=7 filter_width=7 pad_top=3 pad_left=3 pad_bottom=3 pad_right=3
 46459 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=4 registers=96
 55863 tiled group_rows=8 group_columns=32 tile_rows=6 tile_vectors=1 band=4 registers=96
 55440 tiled group_rows=4 group_columns=64 tile_rows=6 tile_vectors=1 band=4 registers=96
 57893 tiled group_rows=4 group_columns=64 tile_rows=4 tile_vectors=2 band=3 registers=96
 46924 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=6 registers=96
 50315 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=7 registers=96
 48921 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=4 registers=96
 56471 tiled group_rows=2 group_columns=32 tile_rows=7 tile_vectors=1 band=2 registers=168
haar height=4096 width=4096 levels=4
 34818 fused items=256 item_samples=16 tile_levels=5 register_levels=2 staged=0
 37349 fused items=32 item_samples=16 tile_levels=4 register_levels=2 staged=1
 35402 fused items=64 item_samples=16 tile_levels=4 register_levels=2 staged=1
 35166 fused items=64 item_samples=32 tile_levels=4 register_levels=2 staged=1
 35166 fused items=128 item_samples=32 tile_levels=5 register_levels=2 staged=0
 35166 fused items=256 item_samples=32 tile_levels=5 register_levels=2 staged=0
 35258 fused items=512 item_samples=32 tile_levels=5 register_levels=2 staged=0
 58189 per-level group_height=4 group_width=32
haar height=4096 width=4096 levels=4 inverse=1
 33851 fused items=128 item_samples=16 tile_levels=4 register_levels=2 staged=0
 52063 per-level group_height=4 group_width=32
 36619 fused items=512 item_samples=32 tile_levels=7 register_levels=2 staged=0
 34190 fused items=32 item_samples=32 tile_levels=3 register_levels=2 staged=1
 34239 fused items=32 item_samples=16 tile_levels=3 register_levels=1 staged=0
 35005 fused items=512 item_samples=16 tile_levels=4 register_levels=2 staged=0
 34190 fused items=256 item_samples=16 tile_levels=4 register_levels=2 staged=0
 34190 fused items=128 item_samples=16 tile_levels=3 register_levels=2 staged=0
matmul m=16 n=4096 k=4096 dtype=f16
 11528 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=2
 14959 hopper block_m=128 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 12826 mma block_m=16 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 13016 mma block_m=16 block_n=64 warp_m=16 warp_n=16 stages=6 split_k=1
 15333 mma block_m=32 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=8
 14853 mma block_m=32 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 13451 hopper block_m=64 block_n=64 cluster=1 slots=4 resident=1 share_tail=0 band=16 split_k=1
 15903 hopper block_m=64 block_n=128 cluster=1 slots=4 resident=2 share_tail=0 band=16 split_k=32
matmul m=16 n=4096 k=4096
 29620 direct tile_m=8 tile_n=4 items=512 sharers=32 ahead=2 split_k=1
 42082 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
 31628 tiled block_m=32 block_n=128 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=16
 32696 tiled block_m=32 block_n=64 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=16
 41441 direct tile_m=8 tile_n=4 items=512 sharers=64 ahead=2 split_k=2
 31804 tiled block_m=32 block_n=256 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=16
 34191 tiled block_m=32 block_n=128 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=12
 30507 direct tile_m=8 tile_n=4 items=512 sharers=32 ahead=1 split_k=1
matmul m=4096 n=16 k=4096 dtype=f16
 13810 hopper block_m=128 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=2
 14075 mma block_m=256 block_n=16 warp_m=64 warp_n=16 stages=6 split_k=6
 16768 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 13948 mma block_m=64 block_n=16 warp_m=32 warp_n=16 stages=6 split_k=6
 15440 hopper block_m=192 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=2
 14095 mma block_m=64 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=6
 14060 hopper block_m=128 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=4
 15020 hopper block_m=192 block_n=32 cluster=2 slots=4 resident=1 share_tail=0 band=16 split_k=8
matmul m=4096 n=16 k=4096
 36353 tiled block_m=128 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=8 order=0 split_k=16
 75990 direct tile_m=4 tile_n=8 items=256 sharers=32 ahead=2 split_k=1
 36941 tiled block_m=128 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=8 order=2 split_k=16
 49443 tiled block_m=256 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=8 order=2 split_k=8
 179168 direct tile_m=6 tile_n=5 items=512 sharers=1 ahead=2 split_k=256
 38420 tiled block_m=128 block_n=32 block_k=32 tile_m=8 tile_n=4 lanes_n=8 order=2 split_k=16
 39147 tiled block_m=32 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=8 order=2 split_k=16
 36717 tiled block_m=64 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=8 order=0 split_k=16
matmul m=256 n=256 k=16384 dtype=f16
 9299 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=16
 9737 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=8
 53325 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=32
 62849 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=32
 61580 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=32
 10516 hopper block_m=64 block_n=128 cluster=1 slots=1 resident=2 share_tail=0 band=16 split_k=16
 12373 hopper block_m=64 block_n=96 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=16
 10593 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=4 split_k=16
matmul m=256 n=256 k=16384
 52928 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=4 order=2 split_k=32
 53503 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=32
 54010 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=16
 62534 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=32
 66956 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=128
 54540 tiled block_m=32 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=32
 68601 tiled block_m=48 block_n=256 block_k=8 tile_m=12 tile_n=8 lanes_n=8 order=2 split_k=128
 63692 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=128
conv2d height=64 width=64 batch=16 in_channels=64 out_channels=64 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 layout=nhwc dtype=f16
 15765 hopper block_m=128 block_n=64 cluster=1 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 band=4 split_k=1
 18020 patch tile_rows=8 tile_columns=32 sharers=2 resident=1 by_wgmma=1
 19210 patch tile_rows=8 tile_columns=32 sharers=1 resident=2 by_wgmma=1
 21632 mma block_m=128 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 18939 patch tile_rows=4 tile_columns=8 sharers=1 resident=2 by_wgmma=1
 18301 patch tile_rows=8 tile_columns=16 sharers=2 resident=1 by_wgmma=1
 16850 hopper block_m=64 block_n=64 cluster=1 cluster_k=1 slots=1 resident=2 share_tail=0 swap=0 band=16 split_k=1
 21958 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
conv2d height=64 width=64 batch=16 in_channels=64 out_channels=64 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 117393 implicit block_m=64 block_n=128 block_k=16 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 219034 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 124674 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 209430 registers group_rows=1 group_columns=128 tile_rows=4 tile_vectors=1 band=3 registers=64
 246732 implicit block_m=128 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=8 order=2 split_k=1
 180595 implicit block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 128612 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 120516 implicit block_m=64 block_n=256 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
conv2d height=16 width=16 batch=16 in_channels=256 out_channels=256 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 layout=nhwc dtype=f16
 11734 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 13540 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=2 share_tail=0 band=16 split_k=1
 12510 hopper block_m=128 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=1
 166272 implicit block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=2
 20288 mma block_m=128 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=2
 19882 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 149824 implicit block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=2
 16090 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
conv2d height=16 width=16 batch=16 in_channels=256 out_channels=256 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 114539 implicit block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=2
 277972 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 116753 implicit block_m=64 block_n=128 block_k=16 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=2
 118160 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=1 split_k=3
 115684 implicit block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=4
 174435 implicit block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 335168 registers group_rows=1 group_columns=128 tile_rows=4 tile_vectors=1 band=3 registers=64
 115684 implicit block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
conv2d height=16 width=16 filter_height=1 filter_width=1 batch=16 in_channels=1024 out_channels=1024 layout=nhwc dtype=f16
 15111 hopper block_m=128 block_n=256 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 18406 hopper block_m=128 block_n=96 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 16849 hopper block_m=128 block_n=160 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 15695 hopper block_m=192 block_n=192 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=1
 15262 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 16776 hopper block_m=64 block_n=128 cluster=1 slots=1 resident=2 share_tail=0 band=8 split_k=1
 15262 hopper block_m=128 block_n=256 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=1
 19091 hopper block_m=128 block_n=192 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
conv2d height=16 width=16 filter_height=1 filter_width=1 batch=16 in_channels=1024 out_channels=1024
 173949 implicit block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 845216 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=1 registers=64
 179355 implicit block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=1
 204006 implicit block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=2
 1290848 registers group_rows=1 group_columns=128 tile_rows=4 tile_vectors=1 band=1 registers=64
 307401 implicit block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 222471 implicit block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=1
 182685 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=16 lanes_n=8 order=2 split_k=1
conv2d height=16 width=16 in_channels=256 out_channels=256 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 layout=nhwc dtype=f16
 4726 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=2 share_tail=0 band=16 split_k=8
 6368 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=8 split_k=8
 4820 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=8
 5711 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=4
 7845 mma block_m=128 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=12
 5105 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=8 split_k=8
 4990 hopper block_m=64 block_n=96 cluster=1 slots=2 resident=1 share_tail=0 band=8 split_k=8
 8880 mma block_m=128 block_n=32 warp_m=32 warp_n=16 stages=3 split_k=6
conv2d height=16 width=16 in_channels=256 out_channels=256 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 13564 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=0 split_k=16
 13714 implicit block_m=128 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=16
 16240 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=32
 18066 implicit block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=16
 21212 implicit block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=32
 16561 implicit block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=16
 14781 implicit block_m=32 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=16
 15718 implicit block_m=64 block_n=128 block_k=16 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=32
conv2d height=64 width=64 batch=16 in_channels=128 out_channels=128 groups=128 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 17653 registers group_rows=1 group_columns=128 tile_rows=4 tile_vectors=1 band=3 registers=128
 17917 registers group_rows=1 group_columns=128 tile_rows=7 tile_vectors=1 band=3 registers=128
 17830 registers group_rows=1 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=128
 17949 tiled group_rows=8 group_columns=16 tile_rows=2 tile_vectors=1 band=3 registers=256
 17830 tiled group_rows=4 group_columns=16 tile_rows=2 tile_vectors=1 band=3 registers=256
 17927 registers group_rows=1 group_columns=128 tile_rows=6 tile_vectors=1 band=3 registers=128
 17830 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 17830 registers group_rows=1 group_columns=256 tile_rows=4 tile_vectors=1 band=3 registers=64
matmul m=256 n=256 k=256 dtype=f16
 2030 mma block_m=32 block_n=32 warp_m=16 warp_n=16 stages=4 split_k=1
 2319 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 2155 mma block_m=32 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 2467 hopper block_m=64 block_n=96 cluster=1 slots=2 resident=2 share_tail=0 band=2 split_k=1
 2461 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=2 share_tail=0 band=2 split_k=1
 2180 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=2 share_tail=0 band=2 split_k=1
 2459 mma block_m=64 block_n=32 warp_m=16 warp_n=16 stages=3 split_k=1
 2050 hopper block_m=64 block_n=32 cluster=1 slots=4 resident=2 share_tail=0 band=2 split_k=1
matmul m=256 n=256 k=256
 5859 tiled block_m=64 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=4 order=3 split_k=8
 6024 tiled block_m=16 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=8 order=0 split_k=8
 6538 tiled block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=4
 5947 tiled block_m=32 block_n=128 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=0 split_k=8
 6493 tiled block_m=32 block_n=256 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=8
 7310 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=4
 6509 tiled block_m=48 block_n=32 block_k=8 tile_m=12 tile_n=4 lanes_n=8 order=0 split_k=8
 5918 tiled block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=8 order=1 split_k=8
matmul m=16 n=4096 k=4096 trans_b=1
 27223 direct tile_m=8 tile_n=4 items=64 sharers=32 ahead=1 split_k=1
 28155 direct tile_m=8 tile_n=4 items=128 sharers=32 ahead=1 split_k=1
 39453 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
 29580 direct tile_m=8 tile_n=6 items=64 sharers=32 ahead=1 split_k=1
 31397 direct tile_m=16 tile_n=4 items=256 sharers=32 ahead=1 split_k=1
 36057 direct tile_m=8 tile_n=4 items=64 sharers=32 ahead=2 split_k=2
 34979 direct tile_m=16 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
 28459 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=1 split_k=1
matmul m=128 n=4096 k=1024 dtype=f16
 5476 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 6595 hopper block_m=64 block_n=160 cluster=2 slots=1 resident=1 share_tail=0 band=2 split_k=1
 8958 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 5531 hopper block_m=64 block_n=64 cluster=1 slots=4 resident=1 share_tail=0 band=16 split_k=1
 6370 hopper block_m=64 block_n=96 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
 6627 hopper block_m=64 block_n=192 cluster=1 slots=2 resident=1 share_tail=0 band=8 split_k=1
 7447 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=4 split_k=1
 5725 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=8 split_k=1
matmul m=128 n=4096 k=1024
 29615 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=4
 30092 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=2
 29911 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=4
 31385 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=6
 29921 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=4 order=2 split_k=8
 32413 tiled block_m=48 block_n=256 block_k=8 tile_m=12 tile_n=8 lanes_n=8 order=2 split_k=8
 39827 tiled block_m=32 block_n=256 block_k=16 tile_m=4 tile_n=16 lanes_n=4 order=0 split_k=12
 34661 tiled block_m=64 block_n=32 block_k=8 tile_m=8 tile_n=8 lanes_n=4 order=2 split_k=4
matmul m=4096 n=128 k=1024 dtype=f16
 5470 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 5525 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=1 share_tail=0 band=2 split_k=1
 9901 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 30442 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=4
 10328 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 7060 hopper block_m=192 block_n=64 cluster=1 slots=1 resident=1 share_tail=0 band=2 split_k=1
 5967 hopper block_m=64 block_n=128 cluster=1 slots=4 resident=1 share_tail=0 band=4 split_k=1
 7580 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=4 split_k=1
matmul m=4096 n=128 k=1024
 30182 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=2
 30484 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=4
 31024 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=4
 32925 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=3
 30484 tiled block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=4 order=2 split_k=8
 30484 tiled block_m=64 block_n=128 block_k=16 tile_m=8 tile_n=8 lanes_n=8 order=0 split_k=8
 36527 tiled block_m=48 block_n=32 block_k=8 tile_m=12 tile_n=4 lanes_n=8 order=0 split_k=3
 35112 tiled block_m=64 block_n=32 block_k=8 tile_m=8 tile_n=8 lanes_n=4 order=2 split_k=4
matmul m=128 n=4096 k=1024 trans_b=1
 30858 tiled block_m=128 block_n=64 block_k=16 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=4
 31740 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=8
 33881 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=2
 34805 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=6
 36351 tiled block_m=32 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=4
 37652 tiled block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=4
 31167 tiled block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=8
 31358 tiled block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=8
matmul m=16 n=4096 k=4096 dtype=bf16
 11588 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=2
 12825 mma block_m=32 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 14689 mma block_m=32 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 13046 mma block_m=16 block_n=64 warp_m=16 warp_n=16 stages=6 split_k=1
 14315 hopper block_m=64 block_n=64 cluster=1 slots=2 resident=2 share_tail=0 band=16 split_k=1
 32125 direct tile_m=8 tile_n=4 items=256 sharers=32 ahead=2 split_k=2
 15949 hopper block_m=64 block_n=128 cluster=1 slots=4 resident=2 share_tail=0 band=8 split_k=32
 14895 hopper block_m=128 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
matmul m=256 n=256 k=256 dtype=bf16
 2032 hopper block_m=64 block_n=32 cluster=1 slots=4 resident=2 share_tail=0 band=4 split_k=1
 2053 mma block_m=32 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 2298 hopper block_m=64 block_n=32 cluster=1 slots=2 resident=1 share_tail=0 band=16 split_k=1
 2145 mma block_m=16 block_n=32 warp_m=16 warp_n=16 stages=4 split_k=1
 2184 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=2 share_tail=0 band=8 split_k=1
 2463 mma block_m=64 block_n=32 warp_m=16 warp_n=16 stages=3 split_k=1
 2604 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 2478 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=2 split_k=1
matmul m=256 n=256 k=256 dtype=f64
 3929 mma block_m=16 block_n=32 warp_m=16 warp_n=16 stages=6 split_k=1
 4991 hopper block_m=64 block_n=32 cluster=1 slots=1 resident=1 share_tail=0 band=16 split_k=8
 5410 hopper block_m=64 block_n=32 cluster=2 slots=1 resident=1 share_tail=0 band=16 split_k=1
 5419 mma block_m=64 block_n=32 warp_m=32 warp_n=16 stages=6 split_k=1
 5290 hopper block_m=64 block_n=64 cluster=1 slots=1 resident=1 share_tail=0 band=2 split_k=8
 4076 mma block_m=32 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
 5096 hopper block_m=64 block_n=32 cluster=1 slots=1 resident=2 share_tail=0 band=2 split_k=3
 4203 mma block_m=64 block_n=16 warp_m=16 warp_n=16 stages=6 split_k=1
conv2d height=256 width=256 filter_height=7 filter_width=7 batch=16 in_channels=3 out_channels=64 stride_height=2 stride_width=2 pad_top=3 pad_left=3 pad_bottom=3 pad_right=3
 131535 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 300462 implicit block_m=128 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=8 order=2 split_k=1
 135454 implicit block_m=64 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 185318 implicit block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 132850 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=4 order=2 split_k=1
 146169 implicit block_m=64 block_n=256 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 281588 implicit block_m=128 block_n=48 block_k=16 tile_m=4 tile_n=12 lanes_n=4 order=2 split_k=1
 229493 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=4 registers=128
conv2d height=64 width=64 batch=16 in_channels=64 out_channels=128 stride_height=2 stride_width=2 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 layout=nhwc dtype=f16
 7961 hopper block_m=128 block_n=128 cluster=1 slots=4 resident=1 share_tail=0 band=16 split_k=1
 68004 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 8510 hopper block_m=64 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=4 split_k=1
 10024 mma block_m=64 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
 12120 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 65317 implicit block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 8079 hopper block_m=128 block_n=128 cluster=1 slots=2 resident=1 share_tail=0 band=4 split_k=1
 10191 mma block_m=128 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
conv2d height=64 width=64 batch=16 in_channels=64 out_channels=128 stride_height=2 stride_width=2 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 56863 implicit block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
 237472 registers group_rows=2 group_columns=64 tile_rows=8 tile_vectors=1 band=3 registers=128
 73174 implicit block_m=128 block_n=48 block_k=16 tile_m=4 tile_n=12 lanes_n=4 order=2 split_k=1
 70048 implicit block_m=48 block_n=128 block_k=16 tile_m=12 tile_n=4 lanes_n=8 order=2 split_k=1
 65973 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 92545 implicit block_m=32 block_n=32 block_k=16 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=1
 57432 implicit block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=4 order=3 split_k=1
 60014 implicit block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
conv2d height=1024 width=1024 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1
 3441 registers group_rows=1 group_columns=128 tile_rows=4 tile_vectors=1 band=3 registers=128
 3727 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=128
 3475 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=128
 3475 registers group_rows=1 group_columns=256 tile_rows=4 tile_vectors=1 band=3 registers=168
 3475 registers group_rows=1 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=168
 3645 registers group_rows=1 group_columns=256 tile_rows=8 tile_vectors=1 band=3 registers=128
 3498 registers group_rows=1 group_columns=128 tile_rows=6 tile_vectors=1 band=3 registers=128
 3475 registers group_rows=1 group_columns=32 tile_rows=4 tile_vectors=1 band=3 registers=128
conv2d height=4096 width=4096 filter_height=15 filter_width=15 pad_top=7 pad_left=7 pad_bottom=7 pad_right=7
 156738 tiled group_rows=4 group_columns=32 tile_rows=8 tile_vectors=1 band=3 registers=128
 198528 tiled group_rows=1 group_columns=32 tile_rows=6 tile_vectors=1 band=3 registers=128
 167498 tiled group_rows=8 group_columns=32 tile_rows=8 tile_vectors=1 band=3 registers=128
 162646 tiled group_rows=2 group_columns=32 tile_rows=7 tile_vectors=1 band=2 registers=256
 158305 tiled group_rows=8 group_columns=16 tile_rows=8 tile_vectors=1 band=3 registers=128
 175965 tiled group_rows=4 group_columns=64 tile_rows=6 tile_vectors=1 band=3 registers=128
 163853 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=5 registers=128
 168512 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=3 registers=256
conv2d height=4096 width=4096
 33939 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 34671 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=96
 34278 registers group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 34278 registers group_rows=1 group_columns=256 tile_rows=4 tile_vectors=1 band=3 registers=64
 34593 registers group_rows=1 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 34855 tiled group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=168
 35045 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=3 registers=64
 34839 registers group_rows=4 group_columns=64 tile_rows=8 tile_vectors=1 band=3 registers=256
conv2d height=4096 width=4096 filter_height=5 filter_width=5
 36450 tiled group_rows=4 group_columns=32 tile_rows=4 tile_vectors=1 band=5 registers=96
 38222 tiled group_rows=4 group_columns=32 tile_rows=12 tile_vectors=1 band=5 registers=168
 36815 tiled group_rows=4 group_columns=16 tile_rows=4 tile_vectors=1 band=5 registers=96
 36815 tiled group_rows=4 group_columns=32 tile_rows=6 tile_vectors=1 band=5 registers=96
 36815 tiled group_rows=2 group_columns=64 tile_rows=4 tile_vectors=1 band=5 registers=96
 37745 tiled group_rows=8 group_columns=32 tile_rows=4 tile_vectors=1 band=5 registers=96
 39905 tiled group_rows=1 group_columns=32 tile_rows=4 tile_vectors=1 band=5 registers=96
 36815 tiled group_rows=4 group_columns=32 tile_rows=7 tile_vectors=1 band=5 registers=96
haar height=1024 width=1024 levels=4
 3657 fused items=32 item_samples=32 tile_levels=5 register_levels=2 staged=0
 4153 fused items=512 item_samples=32 tile_levels=5 register_levels=2 staged=0
 3908 fused items=256 item_samples=16 tile_levels=5 register_levels=2 staged=0
 4881 fused items=32 item_samples=8 tile_levels=4 register_levels=1 staged=1
 3820 fused items=256 item_samples=32 tile_levels=5 register_levels=2 staged=0
 3792 fused items=128 item_samples=32 tile_levels=5 register_levels=2 staged=0
 3791 fused items=128 item_samples=16 tile_levels=5 register_levels=2 staged=1
 3844 fused items=32 item_samples=16 tile_levels=4 register_levels=1 staged=0
haar width=16777216 dims=1 levels=16
 37061 fused items=128 item_samples=16 tile_levels=9 register_levels=2 staged=0
 43574 fused items=32 item_samples=8 tile_levels=8 register_levels=2 staged=0
 38189 fused items=512 item_samples=16 tile_levels=9 register_levels=2 staged=0
 37432 fused items=256 item_samples=16 tile_levels=9 register_levels=2 staged=0
 37432 fused items=64 item_samples=16 tile_levels=9 register_levels=2 staged=0
 37432 fused items=128 item_samples=16 tile_levels=10 register_levels=2 staged=0
 37938 fused items=32 item_samples=16 tile_levels=9 register_levels=2 staged=0
 40671 fused items=512 item_samples=32 tile_levels=10 register_levels=2 staged=0
matmul m=2048 n=2048 k=2048 trans_a=1 dtype=f64
 281193 hopper block_m=128 block_n=128 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
 284005 hopper block_m=128 block_n=128 cluster=2 slots=1 resident=1 share_tail=0 band=4 split_k=1
 324949 mma block_m=128 block_n=128 warp_m=64 warp_n=32 stages=4 split_k=1
 290665 hopper block_m=128 block_n=64 cluster=2 slots=1 resident=1 share_tail=0 band=4 split_k=1
 289979 hopper block_m=128 block_n=64 cluster=1 slots=1 resident=1 share_tail=0 band=8 split_k=1
 295785 hopper block_m=128 block_n=96 cluster=1 slots=1 resident=1 share_tail=1 band=8 split_k=1
 314697 mma block_m=128 block_n=64 warp_m=64 warp_n=32 stages=3 split_k=1
 307470 hopper block_m=128 block_n=160 cluster=1 slots=1 resident=1 share_tail=1 band=16 split_k=1
matmul m=2048 n=2048 k=2048 trans_a=1 trans_b=1 dtype=f16
 24234 hopper block_m=128 block_n=256 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
 28517 hopper block_m=128 block_n=96 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=2 split_k=1
 54241 mma block_m=64 block_n=128 warp_m=32 warp_n=64 stages=3 split_k=1
 24777 hopper block_m=128 block_n=128 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=2 split_k=1
 32307 hopper block_m=192 block_n=128 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=2 split_k=1
 70438 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 364992 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
 25304 hopper block_m=192 block_n=176 cluster=1 cluster_k=1 slots=1 resident=1 share_tail=0 swap=0 share_a=0 overlap=1 most_stages=8 band=16 split_k=1
matmul m=2048 n=2048 k=2048 trans_a=1 trans_b=1
 346720 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 369200 tiled block_m=128 block_n=128 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=3 split_k=3
 350187 tiled block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=16 lanes_n=8 order=3 split_k=1
 358827 tiled block_m=128 block_n=64 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 417830 tiled block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 405818 tiled block_m=128 block_n=48 block_k=16 tile_m=4 tile_n=12 lanes_n=4 order=2 split_k=2
 386381 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
 350187 tiled block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=4 order=1 split_k=1
conv2d height=256 width=256 filter_height=7 filter_width=7 batch=16 in_channels=3 out_channels=64 stride_height=2 stride_width=2 pad_top=3 pad_left=3 pad_bottom=3 pad_right=3 layout=nhwc dtype=f16
 28365 patch tile_rows=8 tile_columns=16 sharers=1 resident=3 by_wgmma=0
 34851 patch tile_rows=14 tile_columns=16 sharers=1 resident=4 by_wgmma=0
 28649 patch tile_rows=8 tile_columns=32 sharers=2 resident=1 by_wgmma=0
 33671 patch tile_rows=8 tile_columns=56 sharers=2 resident=2 by_wgmma=0
 33662 patch tile_rows=7 tile_columns=32 sharers=1 resident=4 by_wgmma=0
 28816 patch tile_rows=8 tile_columns=32 sharers=1 resident=4 by_wgmma=0
 35407 patch tile_rows=7 tile_columns=56 sharers=2 resident=1 by_wgmma=0
 31556 patch tile_rows=4 tile_columns=16 sharers=1 resident=4 by_wgmma=0
conv2d height=32 width=32 filter_height=7 filter_width=7 batch=32 in_channels=192 out_channels=192 groups=192 pad_top=3 pad_left=3 pad_bottom=3 pad_right=3 layout=nhwc dtype=f16
 21784 depthwise tile_columns=8 ahead=1 tile_channels=1 strip_rows=20 registers=256
 26180 depthwise tile_columns=8 ahead=2 tile_channels=1 strip_rows=10 registers=256
 23632 depthwise tile_columns=2 ahead=1 tile_channels=2 strip_rows=112 registers=256
 24418 depthwise tile_columns=7 ahead=2 tile_channels=1 strip_rows=56 registers=256
 24643 depthwise tile_columns=4 ahead=2 tile_channels=1 strip_rows=56 registers=256
 251712 interleaved items=128 tile_rows=4 tile_columns=4 vectors=0
 267232 interleaved items=256 tile_rows=8 tile_columns=2 vectors=0
 38640 depthwise tile_columns=2 ahead=2 tile_channels=1 strip_rows=14 registers=256
conv2d height=64 width=64 batch=32 in_channels=128 out_channels=128 groups=128 stride_height=2 stride_width=2 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 layout=nhwc dtype=f16
 11980 depthwise tile_columns=2 ahead=2 tile_channels=4 strip_rows=14 registers=168
 12977 depthwise tile_columns=8 ahead=2 tile_channels=2 strip_rows=10 registers=256
 25320 interleaved items=128 tile_rows=2 tile_columns=2 vectors=1
 14981 depthwise tile_columns=7 ahead=2 tile_channels=2 strip_rows=20 registers=256
 12349 depthwise tile_columns=4 ahead=2 tile_channels=2 strip_rows=14 registers=168
 41825 interleaved items=128 tile_rows=4 tile_columns=2 vectors=1
 13213 depthwise tile_columns=2 ahead=1 tile_channels=2 strip_rows=14 registers=168
 15089 depthwise tile_columns=7 ahead=1 tile_channels=2 strip_rows=7 registers=256
conv2d height=32 width=32 batch=32 in_channels=256 out_channels=256 groups=32 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 layout=nhwc dtype=f16
 14244 patch tile_rows=8 tile_columns=8 sharers=1 resident=4 by_wgmma=0
 76603 hopper block_m=128 block_n=32 cluster=1 cluster_k=1 slots=1 resident=2 share_tail=0 swap=0 band=16 split_k=1
 15147 patch tile_rows=8 tile_columns=32 sharers=2 resident=2 by_wgmma=0
 137056 mma block_m=128 block_n=32 warp_m=32 warp_n=16 stages=2 split_k=1
 16196 patch tile_rows=7 tile_columns=16 sharers=1 resident=4 by_wgmma=0
 14501 patch tile_rows=8 tile_columns=16 sharers=1 resident=4 by_wgmma=0
 88746 hopper block_m=64 block_n=32 cluster=1 cluster_k=1 slots=1 resident=2 share_tail=0 swap=0 band=16 split_k=1
 142752 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=2 split_k=1
conv2d height=32 width=32 batch=32 in_channels=128 out_channels=128 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 math=tf32
 57005 repacked block_m=128 block_n=128 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 band=8 split_k=1
 308992 implicit block_m=128 block_n=32 block_k=8 tile_m=8 tile_n=4 lanes_n=8 order=2 split_k=1
 241632 implicit block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 249408 implicit block_m=64 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 57575 repacked block_m=128 block_n=128 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 band=16 split_k=1
 116468 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 232992 implicit block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
 113628 mma block_m=64 block_n=128 warp_m=32 warp_n=32 stages=3 split_k=1
conv2d height=32 width=32 filter_height=1 filter_width=1 batch=32 in_channels=512 out_channels=128 math=tf32
 23154 hopper block_m=128 block_n=128 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=1 band=4 split_k=1
 476536 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=1 registers=64
 147616 implicit block_m=32 block_n=128 block_k=8 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 67107 repacked block_m=128 block_n=128 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 band=8 split_k=1
 89763 implicit block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=1 split_k=1
 61652 hopper block_m=128 block_n=256 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 band=16 split_k=1
 23678 hopper block_m=128 block_n=128 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=1 band=8 split_k=1
 53627 mma block_m=64 block_n=128 warp_m=32 warp_n=32 stages=3 split_k=1
conv2d height=32 width=32 batch=32 in_channels=128 out_channels=128 pad_top=1 pad_left=1 pad_bottom=1 pad_right=1 dtype=f16
 35295 repacked block_m=128 block_n=128 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 band=2 split_k=1
 465880 registers group_rows=4 group_columns=64 tile_rows=4 tile_vectors=1 band=3 registers=64
 293472 implicit block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 317829 implicit block_m=128 block_n=128 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=3 split_k=1
 76219 mma block_m=64 block_n=64 warp_m=32 warp_n=32 stages=3 split_k=1
 35648 repacked block_m=128 block_n=128 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=0 band=8 split_k=1
 344768 implicit block_m=128 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=8 order=2 split_k=1
 75416 mma block_m=64 block_n=128 warp_m=32 warp_n=32 stages=3 split_k=1
matmul m=4096 n=4096 k=4096 math=tf32
 332240 hopper block_m=128 block_n=256 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=1 band=8 split_k=1
 680480 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=1
 378757 hopper block_m=128 block_n=160 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=1 band=8 split_k=1
 335562 hopper block_m=128 block_n=256 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=1 band=16 split_k=1
 354651 hopper block_m=192 block_n=176 cluster=1 cluster_k=1 slots=1 resident=1 share_tail=0 swap=1 band=16 split_k=1
 354357 hopper block_m=128 block_n=208 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=1 band=8 split_k=1
 404902 hopper block_m=128 block_n=144 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=1 band=8 split_k=1
 389403 hopper block_m=128 block_n=128 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=1 band=8 split_k=1
matmul m=1024 n=1024 k=1024 math=tf32
 10076 hopper block_m=64 block_n=128 cluster=1 cluster_k=1 slots=2 resident=1 share_tail=0 swap=1 band=8 split_k=1
 31034 mma block_m=128 block_n=128 warp_m=64 warp_n=64 stages=3 split_k=2
 51612 tiled block_m=64 block_n=128 block_k=32 tile_m=4 tile_n=8 lanes_n=8 order=2 split_k=1
 30891 mma block_m=32 block_n=128 warp_m=16 warp_n=64 stages=3 split_k=1
 51468 tiled block_m=64 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=8 order=2 split_k=4
 54091 tiled block_m=128 block_n=96 block_k=16 tile_m=8 tile_n=12 lanes_n=8 order=2 split_k=3
 13808 hopper block_m=128 block_n=128 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=1 band=8 split_k=1
 10315 hopper block_m=64 block_n=128 cluster=2 cluster_k=1 slots=2 resident=1 share_tail=0 swap=1 band=8 split_k=1
