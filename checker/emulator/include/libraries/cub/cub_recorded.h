// Written by tools/record_cuda_types.py from the facts of CUDA 13.0. Do not edit.
#pragma once
#pragma clang system_header
enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };
enum BlockLoadAlgorithm { BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE, BLOCK_LOAD_TRANSPOSE,
    BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED };
enum RadixRankAlgorithm { RADIX_RANK_BASIC, RADIX_RANK_MEMOIZE, RADIX_RANK_MATCH, RADIX_RANK_MATCH_EARLY_COUNTS_ANY,
    RADIX_RANK_MATCH_EARLY_COUNTS_ATOMIC_OR };
enum WarpMatchAlgorithm { WARP_MATCH_ANY, WARP_MATCH_ATOMIC_OR };
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockStoreAlgorithm { BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE, BLOCK_STORE_TRANSPOSE,
    BLOCK_STORE_WARP_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED };
enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM, WARP_EXCHANGE_SHUFFLE };
enum WarpLoadAlgorithm { WARP_LOAD_DIRECT, WARP_LOAD_STRIPED, WARP_LOAD_VECTORIZE, WARP_LOAD_TRANSPOSE };
enum WarpStoreAlgorithm { WARP_STORE_DIRECT, WARP_STORE_STRIPED, WARP_STORE_VECTORIZE, WARP_STORE_TRANSPOSE };
enum CacheLoadModifier { LOAD_DEFAULT, LOAD_CA, LOAD_CG, LOAD_CS, LOAD_CV, LOAD_LDG, LOAD_VOLATILE };
struct DeviceAdjacentDifference { PF_ON_HOST(DeviceAdjacentDifference,AdjacentDifference)
    PF_ON_HOST(DeviceAdjacentDifference,SubtractLeft) PF_ON_HOST(DeviceAdjacentDifference,SubtractLeftCopy)
    PF_ON_HOST(DeviceAdjacentDifference,SubtractRight) PF_ON_HOST(DeviceAdjacentDifference,SubtractRightCopy) };
struct DeviceCopy { PF_ON_HOST(DeviceCopy,Batched) };
struct DeviceFor { PF_ON_HOST(DeviceFor,Bulk) PF_ON_HOST(DeviceFor,ForEach) PF_ON_HOST(DeviceFor,ForEachCopy)
    PF_ON_HOST(DeviceFor,ForEachCopyN) PF_ON_HOST(DeviceFor,ForEachInExtents) PF_ON_HOST(DeviceFor,ForEachN) };
struct DeviceHistogram { PF_ON_HOST(DeviceHistogram,HistogramEven) PF_ON_HOST(DeviceHistogram,HistogramRange)
    PF_ON_HOST(DeviceHistogram,MultiHistogramEven) PF_ON_HOST(DeviceHistogram,MultiHistogramRange) };
struct DeviceMemcpy { PF_ON_HOST(DeviceMemcpy,Batched) };
struct DeviceMerge { PF_ON_HOST(DeviceMerge,MergeKeys) PF_ON_HOST(DeviceMerge,MergePairs) };
struct DeviceMergeSort { PF_ON_HOST(DeviceMergeSort,SortKeys) PF_ON_HOST(DeviceMergeSort,SortKeysCopy)
    PF_ON_HOST(DeviceMergeSort,SortPairs) PF_ON_HOST(DeviceMergeSort,SortPairsCopy)
    PF_ON_HOST(DeviceMergeSort,StableSortKeys) PF_ON_HOST(DeviceMergeSort,StableSortKeysCopy)
    PF_ON_HOST(DeviceMergeSort,StableSortPairs) };
struct DevicePartition { PF_ON_HOST(DevicePartition,Flagged) PF_ON_HOST(DevicePartition,If) };
struct DeviceRadixSort { PF_ON_HOST(DeviceRadixSort,SortKeys) PF_ON_HOST(DeviceRadixSort,SortKeysDescending)
    PF_ON_HOST(DeviceRadixSort,SortPairs) PF_ON_HOST(DeviceRadixSort,SortPairsDescending) };
struct DeviceReduce { PF_ON_HOST(DeviceReduce,ArgMax) PF_ON_HOST(DeviceReduce,ArgMin) PF_ON_HOST(DeviceReduce,Max)
    PF_ON_HOST(DeviceReduce,Min) PF_ON_HOST(DeviceReduce,Reduce) PF_ON_HOST(DeviceReduce,ReduceByKey)
    PF_ON_HOST(DeviceReduce,Sum) PF_ON_HOST(DeviceReduce,TransformReduce) };
struct DeviceRunLengthEncode { PF_ON_HOST(DeviceRunLengthEncode,Encode) PF_ON_HOST(DeviceRunLengthEncode,NonTrivialRuns)
    };
struct DeviceScan { PF_ON_HOST(DeviceScan,ExclusiveScan) PF_ON_HOST(DeviceScan,ExclusiveScanByKey)
    PF_ON_HOST(DeviceScan,ExclusiveSum) PF_ON_HOST(DeviceScan,ExclusiveSumByKey) PF_ON_HOST(DeviceScan,InclusiveScan)
    PF_ON_HOST(DeviceScan,InclusiveScanByKey) PF_ON_HOST(DeviceScan,InclusiveScanInit)
    PF_ON_HOST(DeviceScan,InclusiveSum) PF_ON_HOST(DeviceScan,InclusiveSumByKey) };
struct DeviceSegmentedRadixSort { PF_ON_HOST(DeviceSegmentedRadixSort,SortKeys)
    PF_ON_HOST(DeviceSegmentedRadixSort,SortKeysDescending) PF_ON_HOST(DeviceSegmentedRadixSort,SortPairs)
    PF_ON_HOST(DeviceSegmentedRadixSort,SortPairsDescending) };
struct DeviceSegmentedReduce { PF_ON_HOST(DeviceSegmentedReduce,ArgMax) PF_ON_HOST(DeviceSegmentedReduce,ArgMin)
    PF_ON_HOST(DeviceSegmentedReduce,Max) PF_ON_HOST(DeviceSegmentedReduce,Min) PF_ON_HOST(DeviceSegmentedReduce,Reduce)
    PF_ON_HOST(DeviceSegmentedReduce,Sum) };
struct DeviceSegmentedSort { PF_ON_HOST(DeviceSegmentedSort,SortKeys) PF_ON_HOST(DeviceSegmentedSort,SortKeysDescending)
    PF_ON_HOST(DeviceSegmentedSort,SortPairs) PF_ON_HOST(DeviceSegmentedSort,SortPairsDescending)
    PF_ON_HOST(DeviceSegmentedSort,StableSortKeys) PF_ON_HOST(DeviceSegmentedSort,StableSortKeysDescending)
    PF_ON_HOST(DeviceSegmentedSort,StableSortPairs) PF_ON_HOST(DeviceSegmentedSort,StableSortPairsDescending) };
struct DeviceSelect { PF_ON_HOST(DeviceSelect,Flagged) PF_ON_HOST(DeviceSelect,FlaggedIf) PF_ON_HOST(DeviceSelect,If)
    PF_ON_HOST(DeviceSelect,Unique) PF_ON_HOST(DeviceSelect,UniqueByKey) };
struct DeviceTransform { PF_ON_HOST(DeviceTransform,Transform)
    PF_ON_HOST(DeviceTransform,TransformStableArgumentAddresses) };
PF_CUB_FUNCTION(LoadDirectBlocked) PF_CUB_FUNCTION(LoadDirectBlockedVectorized) PF_CUB_FUNCTION(LoadDirectStriped)
    PF_CUB_FUNCTION(LoadDirectWarpStriped) PF_CUB_FUNCTION(ShuffleDown) PF_CUB_FUNCTION(ShuffleIndex)
    PF_CUB_FUNCTION(ShuffleUp) PF_CUB_FUNCTION(StoreDirectBlocked) PF_CUB_FUNCTION(StoreDirectBlockedVectorized)
    PF_CUB_FUNCTION(StoreDirectStriped) PF_CUB_FUNCTION(StoreDirectWarpStriped) PF_CUB_FUNCTION(ThreadExit)
    PF_CUB_FUNCTION(ThreadLoad) PF_CUB_FUNCTION(ThreadReduce)
#ifdef __CUDACC__
PF_COLLECTIVE(BlockAdjacentDifference, (class T, auto = 0, auto = 0, auto = 0), T,
    PF_IN_KERNEL(BlockAdjacentDifference,FlagHeads) PF_IN_KERNEL(BlockAdjacentDifference,FlagTails)
    PF_IN_KERNEL(BlockAdjacentDifference,SubtractLeft) PF_IN_KERNEL(BlockAdjacentDifference,SubtractLeftPartialTile)
    PF_IN_KERNEL(BlockAdjacentDifference,SubtractRight) PF_IN_KERNEL(BlockAdjacentDifference,SubtractRightPartialTile))
PF_COLLECTIVE(BlockDiscontinuity, (class T, auto = 0, auto = 0, auto = 0), T, PF_IN_KERNEL(BlockDiscontinuity,FlagHeads)
    PF_IN_KERNEL(BlockDiscontinuity,FlagHeadsAndTails) PF_IN_KERNEL(BlockDiscontinuity,FlagTails))
PF_COLLECTIVE(BlockExchange, (class T, auto = 0, auto = 0, auto = 0, auto = 0, auto = 0), T,
    PF_IN_KERNEL(BlockExchange,BlockedToStriped) PF_IN_KERNEL(BlockExchange,BlockedToWarpStriped)
    PF_IN_KERNEL(BlockExchange,ScatterToBlocked) PF_IN_KERNEL(BlockExchange,ScatterToStriped)
    PF_IN_KERNEL(BlockExchange,ScatterToStripedFlagged) PF_IN_KERNEL(BlockExchange,ScatterToStripedGuarded)
    PF_IN_KERNEL(BlockExchange,StripedToBlocked) PF_IN_KERNEL(BlockExchange,WarpStripedToBlocked))
PF_COLLECTIVE(BlockHistogram, (class T, auto = 0, auto = 0, auto = 0, auto = 0, auto = 0, auto = 0), T,
    PF_IN_KERNEL(BlockHistogram,Composite) PF_IN_KERNEL(BlockHistogram,Histogram)
    PF_IN_KERNEL(BlockHistogram,InitHistogram))
PF_COLLECTIVE(BlockLoad, (class T, auto = 0, auto = 0, auto = 0, auto = 0, auto = 0), T, PF_IN_KERNEL(BlockLoad,Load))
PF_COLLECTIVE(BlockMergeSortStrategy, (class T, class = void, auto = 0, auto = 0, class = void), T,
    PF_IN_KERNEL(BlockMergeSortStrategy,Sort) PF_IN_KERNEL(BlockMergeSortStrategy,StableSort))
PF_COLLECTIVE(BlockMergeSort, (class T, auto = 0, auto = 0, class = void, auto = 0, auto = 0), T,
    PF_IN_KERNEL(BlockMergeSort,Sort) PF_IN_KERNEL(BlockMergeSort,StableSort))
PF_COLLECTIVE(BlockRadixRank, (auto T, auto = 0, auto = 0, auto = 0, auto = 0, auto = 0, auto = 0, auto = 0), int,
    PF_IN_KERNEL(BlockRadixRank,ExclusiveDownsweep) PF_IN_KERNEL(BlockRadixRank,RankKeys)
    PF_IN_KERNEL(BlockRadixRank,ResetCounters) PF_IN_KERNEL(BlockRadixRank,ScanCounters)
    PF_IN_KERNEL(BlockRadixRank,Upsweep))
PF_COLLECTIVE(BlockRadixRankMatch, (auto T, auto = 0, auto = 0, auto = 0, auto = 0, auto = 0), int,
    PF_IN_KERNEL(BlockRadixRankMatch,CallBack) PF_IN_KERNEL(BlockRadixRankMatch,RankKeys))
PF_COLLECTIVE(BlockRadixRankMatchEarlyCounts, (auto T, auto = 0, auto = 0, auto = 0, auto = 0, auto = 0), int,
    PF_IN_KERNEL(BlockRadixRankMatchEarlyCounts,ComputeHistogramsWarp)
    PF_IN_KERNEL(BlockRadixRankMatchEarlyCounts,ComputeOffsetsWarpDownsweep)
    PF_IN_KERNEL(BlockRadixRankMatchEarlyCounts,ComputeOffsetsWarpUpsweep)
    PF_IN_KERNEL(BlockRadixRankMatchEarlyCounts,ComputeRanksItem) PF_IN_KERNEL(BlockRadixRankMatchEarlyCounts,Digit)
    PF_IN_KERNEL(BlockRadixRankMatchEarlyCounts,RankKeys) PF_IN_KERNEL(BlockRadixRankMatchEarlyCounts,ThreadBin))
PF_COLLECTIVE(BlockRadixSort, (class T, auto = 0, auto = 0, class = void, auto = 0, auto = 0, auto = 0, auto = 0, auto =
    0, auto = 0), T, PF_IN_KERNEL(BlockRadixSort,ExchangeValues) PF_IN_KERNEL(BlockRadixSort,RankKeys)
    PF_IN_KERNEL(BlockRadixSort,Sort) PF_IN_KERNEL(BlockRadixSort,SortBlocked)
    PF_IN_KERNEL(BlockRadixSort,SortBlockedToStriped) PF_IN_KERNEL(BlockRadixSort,SortDescending)
    PF_IN_KERNEL(BlockRadixSort,SortDescendingBlockedToStriped))
PF_COLLECTIVE(BlockReduce, (class T, auto = 0, auto = 0, auto = 0, auto = 0), T, PF_IN_KERNEL(BlockReduce,Reduce)
    PF_IN_KERNEL(BlockReduce,Sum))
PF_COLLECTIVE(BlockRunLengthDecode, (class T, auto = 0, auto = 0, auto = 0, class = void, auto = 0, auto = 0), T,
    PF_IN_KERNEL(BlockRunLengthDecode,InitWithRunLengths) PF_IN_KERNEL(BlockRunLengthDecode,InitWithRunOffsets)
    PF_IN_KERNEL(BlockRunLengthDecode,RunLengthDecode) PF_IN_KERNEL(BlockRunLengthDecode,StaticUpperBound))
PF_COLLECTIVE(BlockScan, (class T, auto = 0, auto = 0, auto = 0, auto = 0), T, PF_IN_KERNEL(BlockScan,ExclusiveScan)
    PF_IN_KERNEL(BlockScan,ExclusiveSum) PF_IN_KERNEL(BlockScan,InclusiveScan) PF_IN_KERNEL(BlockScan,InclusiveSum))
PF_COLLECTIVE(BlockShuffle, (class T, auto = 0, auto = 0, auto = 0), T, PF_IN_KERNEL(BlockShuffle,Down)
    PF_IN_KERNEL(BlockShuffle,Offset) PF_IN_KERNEL(BlockShuffle,Rotate) PF_IN_KERNEL(BlockShuffle,Up))
PF_COLLECTIVE(BlockStore, (class T, auto = 0, auto = 0, auto = 0, auto = 0, auto = 0), T,
    PF_IN_KERNEL(BlockStore,Store))
PF_COLLECTIVE(WarpExchange, (class T, auto = 0, auto = 0, auto = 0), T, PF_IN_KERNEL(WarpExchange,BlockedToStriped)
    PF_IN_KERNEL(WarpExchange,ScatterToStriped) PF_IN_KERNEL(WarpExchange,StripedToBlocked))
PF_COLLECTIVE(WarpLoad, (class T, auto = 0, auto = 0, auto = 0), T, PF_IN_KERNEL(WarpLoad,Load))
PF_COLLECTIVE(WarpMergeSort, (class T, auto = 0, auto = 0, class = void), T, PF_IN_KERNEL(WarpMergeSort,Sort)
    PF_IN_KERNEL(WarpMergeSort,StableSort))
PF_COLLECTIVE(WarpReduce, (class T, auto = 0), T, PF_IN_KERNEL(WarpReduce,HeadSegmentedReduce)
    PF_IN_KERNEL(WarpReduce,HeadSegmentedSum) PF_IN_KERNEL(WarpReduce,Reduce) PF_IN_KERNEL(WarpReduce,Sum)
    PF_IN_KERNEL(WarpReduce,TailSegmentedReduce) PF_IN_KERNEL(WarpReduce,TailSegmentedSum))
PF_COLLECTIVE(WarpScan, (class T, auto = 0), T, PF_IN_KERNEL(WarpScan,Broadcast) PF_IN_KERNEL(WarpScan,ExclusiveScan)
    PF_IN_KERNEL(WarpScan,ExclusiveSum) PF_IN_KERNEL(WarpScan,InclusiveScan) PF_IN_KERNEL(WarpScan,InclusiveSum)
    PF_IN_KERNEL(WarpScan,Scan))
PF_COLLECTIVE(WarpStore, (class T, auto = 0, auto = 0, auto = 0), T, PF_IN_KERNEL(WarpStore,Store))
#endif
