#pragma once

// TFRecord files of tf.Example, in and out. They need protozero's headers, and ISA-L: -lisal.

#include <sinter/io/tfrecord/source.hpp>
#include <sinter/io/tfrecord/writer.hpp>
