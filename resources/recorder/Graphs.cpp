#include "Call.h"

#include <algorithm>
#include <vector>

namespace warpline::layer {

std::vector<Handle> handlesOf(const cudaGraphNode_t* nodes, size_t count)
{
    require(nodes != nullptr || count == 0);
    std::vector<Handle> handles(count);
    std::transform(nodes, nodes + count, handles.begin(), handleOf<cudaGraphNode_t>);
    return handles;
}

const StreamWork& workOf(const cudaKernelNodeParams& kernel)
{
    if (kernel.extra != nullptr)
        runtime->refuse("cudaKernelNodeParams::extra");
    return runtime->kernels().launch({kernel.func, sidesOf(kernel.gridDim), sidesOf(kernel.blockDim),
                                      kernel.kernelParams, kernel.sharedMemBytes, false, runtime->site(),
                                      badConfiguration});
}

const StreamWork& workOf(const cudaMemcpy3DParms& copy)
{
    return volumeCopy(copy, Timing::Async);
}

const StreamWork& workOf(const cudaMemsetParams& set)
{
    const size_t width = set.width * set.elementSize;
    return runtime->copies().fill({set.dst, set.height > 1 ? set.pitch : width, 0}, {width, set.height, 1},
                                  set.value, set.elementSize, Timing::Async);
}

const StreamWork& workOf(const cudaHostNodeParams& host)
{
    return hostFunction(host.fn, host.userData);
}

/// The parameters with which every call that adds a node begins.
struct NewNode {
    cudaGraphNode_t* node;
    cudaGraph_t graph;
    const cudaGraphNode_t* dependencies;
    size_t count;
};

template <class Prepare>
cudaError_t addNode(const char* name, NewNode place, Prepare prepare)
{
    return call(name, [&] {
        const std::vector<Handle> before = handlesOf(place.dependencies, place.count);
        require(place.node != nullptr);
        setHandle(place.node,
                  runtime->graphs().addNode(handleOf(place.graph), {before.data(), place.count}, prepare()));
    });
}

template <class Parameters>
cudaError_t replaceNode(const char* name, cudaGraphExec_t executable, cudaGraphNode_t node,
                        const Parameters* parameters)
{
    return call(name, [&] {
        runtime->graphs().replace(handleOf(executable), handleOf(node), workOf(at(parameters)));
    });
}

void readCaptureStatus(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id)
{
    const CaptureFacts capture = runtime->graphs().captureFacts(handleOf(stream));
    at(status) = capture.isInvalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    if (capture.graph == 0)
        *status = cudaStreamCaptureStatusNone;
    else if (id != nullptr)
        *id = capture.graph;
}

} // namespace warpline::layer

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode)
{
    return call(__func__,
                [&] { runtime->graphs().beginCapture(handleOf(stream), static_cast<CaptureMode>(mode)); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph)
{
    return call(__func__, [&] {
        at(graph) = nullptr;
        setHandle(graph, runtime->graphs().endCapture(handleOf(stream)));
    });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status)
{
    return call(__func__, [&] { readCaptureStatus(stream, status, nullptr); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** dependencies,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData**,
#endif
                                     size_t* count) // NOLINT(readability-non-const-parameter)
{
    return call(__func__, [&] {
        if (graph != nullptr || dependencies != nullptr || count != nullptr)
            runtime->refuse("cudaStreamGetCaptureInfo to change a graph while it is captured");
        readCaptureStatus(stream, status, id);
    });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode)
{
    return call(__func__, CallKind::Asks, [&] {
        const CaptureMode previous =
            runtime->graphs().exchangeCaptureMode(static_cast<CaptureMode>(at(mode)));
        *mode = static_cast<cudaStreamCaptureMode>(previous);
    });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned)
{
    return call(__func__, [&] { setHandle(graph, runtime->graphs().create()); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph)
{
    return call(__func__, [&] { setHandle(clone, runtime->graphs().clone(handleOf(graph))); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return call(__func__, [&] { runtime->graphs().destroy(handleOf(graph)); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaKernelNodeParams* kernel)
{
    return addNode(__func__, {node, graph, after, count}, [&] { return &workOf(at(kernel)); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaMemcpy3DParms* copy)
{
    return addNode(__func__, {node, graph, after, count}, [&] { return &workOf(at(copy)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* target, const void* source, size_t bytes,
                                     cudaMemcpyKind kind)
{
    return addNode(__func__, {node, graph, after, count},
                   [&] { return &linearCopy(target, source, bytes, kind, Timing::Async); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaMemsetParams* set)
{
    return addNode(__func__, {node, graph, after, count}, [&] { return &workOf(at(set)); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                 size_t count, const cudaHostNodeParams* host)
{
    return addNode(__func__, {node, graph, after, count}, [&] { return &workOf(at(host)); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count)
{
    return addNode(__func__, {node, graph, after, count}, [] { return nullptr; });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count, cudaEvent_t event)
{
    return addNode(__func__, {node, graph, after, count},
                   [&] { return &runtime->events().externalRecord(handleOf(event)); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                      size_t count, cudaEvent_t event)
{
    return addNode(__func__, {node, graph, after, count},
                   [&] { return &runtime->events().externalWait(handleOf(event)); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, cudaMemAllocNodeParams* memory)
{
    return addNode(__func__, {node, graph, after, count}, [&] {
        const int device = at(memory).poolProps.location.id;
        runtime->devices().facts(device);
        return &runtime->memory().allocateInOrder(&memory->dptr, memory->bytesize, device);
    });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                    size_t count, void* pointer)
{
    return addNode(__func__, {node, graph, after, count},
                   [&] { return &runtime->memory().releaseInOrder(pointer); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t count, cudaGraph_t child)
{
    return call(__func__, [&] {
        const std::vector<Handle> before = handlesOf(after, count);
        setHandle(node, runtime->graphs().addChild(handleOf(graph), {before.data(), count}, handleOf(child)));
    });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData*,
#endif
                                     size_t count)
{
    return call(__func__, [&] {
        for (size_t i = 0; i < count; ++i)
            runtime->graphs().addDependency(handleOf(at(from + i)), handleOf(at(to + i)));
    });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count)
{
    return call(__func__, [&] {
        const size_t all = runtime->graphs().nodeCount(handleOf(graph));
        const size_t room = nodes != nullptr ? at(count) : 0;
        for (size_t i = 0; i < room; ++i)
            setHandle(nodes + i, i < all ? runtime->graphs().nodeAt(handleOf(graph), i) : 0);
        at(count) = nodes != nullptr ? std::min(all, room) : all;
    });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type)
{
    return call(__func__,
                [&] { at(type) = static_cast<cudaGraphNodeType>(runtime->graphs().typeOf(handleOf(node))); });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* kernel)
{
    return replaceNode(__func__, nullptr, node, kernel);
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* copy)
{
    return replaceNode(__func__, nullptr, node, copy);
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* set)
{
    return replaceNode(__func__, nullptr, node, set);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* kernel)
{
    return replaceNode(__func__, graph, node, kernel);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* copy)
{
    return replaceNode(__func__, graph, node, copy);
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,
                                             const cudaMemsetParams* set)
{
    return replaceNode(__func__, graph, node, set);
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,
                                           const cudaHostNodeParams* host)
{
    return replaceNode(__func__, graph, node, host);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long)
{
    return call(__func__, [&] { setHandle(executable, runtime->graphs().instantiate(handleOf(graph))); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long)
{
    return call(__func__, [&] { setHandle(executable, runtime->graphs().instantiate(handleOf(graph))); });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info)
{
    return call(__func__, [&] {
        const bool isUpdated = runtime->graphs().update(handleOf(executable), handleOf(graph));
        at(info) = {isUpdated ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged, nullptr,
                    nullptr};
        require(isUpdated, Status::GraphExecUpdateFailure);
    });
}

cudaError_t cudaDeviceGraphMemTrim(int device)
{
    return call(__func__, [&] { runtime->devices().facts(device); });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t)
{
    return call(__func__, [&] { require(executable != nullptr); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream)
{
    return call(__func__, [&] { runtime->graphs().launch(handleOf(executable), handleOf(stream)); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable)
{
    return call(__func__, [&] { runtime->graphs().destroy(handleOf(executable)); });
}
