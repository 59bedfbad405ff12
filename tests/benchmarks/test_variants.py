from benchmarks.training.variants import BASE, VARIANTS, parameters


def test_the_plain_alexnet_is_caffes():
    # Caffe's reference AlexNet has 60,965,224, of which 4,097 for each of 1,000 classes.
    plain = parameters(VARIANTS["AlexNet"], "alexnet", 227)
    assert plain == 60_965_224 - 998 * 4097 > parameters(VARIANTS[BASE], "alexnet", 227)
