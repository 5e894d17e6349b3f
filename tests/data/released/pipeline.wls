// Breadth-first, 3 chunks, 3 of 4 streams, pinned, sync-memset hazard
let n = 33554432
let chunks = 3
let unit = 64
let units = 524288
let block = 256
let work = 0
let slotSize = 11184832
let streams = 3

pinned A = 128MiB
device deviceA = 134217984
pinned B = 128MiB
device deviceB = 134217984
pinned C = 128MiB
device deviceC = 134217984
device scratch = 4KiB
stream stream[streams]

for round in 0 .. chunks step streams {
    for chunk in round .. min(round + streams, chunks) {
        let slot = chunk - round
        let first = min(chunk * units / chunks * unit, n)
        let count = min((chunk + 1) * units / chunks * unit, n) - first
        cudaMemcpyAsync(deviceA[slot * slotSize * 4, count * 4], A[first * 4, count * 4], stream[slot]) as "A" chunk
        cudaMemcpyAsync(deviceB[slot * slotSize * 4, count * 4], B[first * 4, count * 4], stream[slot]) as "B" chunk
    }
    for chunk in round .. min(round + streams, chunks) {
        let slot = chunk - round
        let first = min(chunk * units / chunks * unit, n)
        let count = min((chunk + 1) * units / chunks * unit, n) - first
        addPlain<<<(count + block - 1) / block, block, 0, stream[slot]>>>(deviceA[slot * slotSize * 4, count * 4], deviceB[slot * slotSize * 4, count * 4], deviceC[slot * slotSize * 4, count * 4], count, work) as "K" chunk
    }
    for chunk in round .. min(round + streams, chunks) {
        let slot = chunk - round
        let first = min(chunk * units / chunks * unit, n)
        let count = min((chunk + 1) * units / chunks * unit, n) - first
        cudaMemcpyAsync(C[first * 4, count * 4], deviceC[slot * slotSize * 4, count * 4], stream[slot]) as "C" chunk
        cudaMemset(scratch) as "M" chunk
    }
}
cudaDeviceSynchronize()
